import type { EditedVariable, VariableType } from '../../api/types';
import { count } from '../../format';

export const TYPES: Record<VariableType, { name: string; help: string }> = {
  single: { name: 'One category', help: 'Each text gets exactly one of these.' },
  multiple: { name: 'Several categories', help: 'Each text gets all that apply, or none.' },
  ordinal: { name: 'A scale', help: 'List the steps in order, lowest first.' },
  boolean: { name: 'Yes or no', help: 'A yes needs evidence from the text; a no does not.' },
  text: { name: 'Free text', help: 'A few words, such as a name or a place.' },
};

export const labellers = ({ people }: EditedVariable) =>
  people.length > 3 ? count(people.length, 'coder') : people.join(', ') || 'models';
