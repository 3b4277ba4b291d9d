export const modelOf = (member: string) => member.replace(/#\d+$/, '');

/** A model's name as Ollama resolves it. */
export const fullName = (model: string) => (/:[^/]*$/.test(model) ? model : `${model}:latest`).toLowerCase();

/** The name under which a model can take one more seat. */
export function nextSeat(model: string, members: string[]): string {
  if (!members.some((member) => fullName(member) === fullName(model))) return model;
  let number = 2;
  while (members.includes(`${model}#${number}`)) number += 1;
  return `${model}#${number}`;
}
