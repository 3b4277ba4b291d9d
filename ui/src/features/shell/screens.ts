import BookOpen from '@lucide/svelte/icons/book-open';
import ChartNoAxesGantt from '@lucide/svelte/icons/chart-no-axes-gantt';
import Cpu from '@lucide/svelte/icons/cpu';
import FileText from '@lucide/svelte/icons/file-text';
import Footprints from '@lucide/svelte/icons/footprints';
import Gavel from '@lucide/svelte/icons/gavel';
import Highlighter from '@lucide/svelte/icons/highlighter';
import History from '@lucide/svelte/icons/history';
import House from '@lucide/svelte/icons/house';
import Tag from '@lucide/svelte/icons/tag';
import Scale from '@lucide/svelte/icons/scale';
import Users from '@lucide/svelte/icons/users';
import type { Screen } from '../../state/session.svelte';

/** The screens are in the order of the work, and Ctrl+1 to Ctrl+0 open the first ten. */
export const SCREENS = [
  { id: 'home', name: 'Home', icon: House },
  { id: 'items', name: 'Items', icon: FileText },
  { id: 'codebook', name: 'Codebook', icon: BookOpen },
  { id: 'label', name: 'Label', icon: Tag },
  { id: 'jury', name: 'Jury', icon: Scale },
  { id: 'review', name: 'Review', icon: Gavel },
  { id: 'rooms', name: 'Rooms', icon: Users },
  { id: 'decisions', name: 'Decisions', icon: Highlighter },
  { id: 'traces', name: 'Traces', icon: Footprints },
  { id: 'results', name: 'Results', icon: ChartNoAxesGantt },
  { id: 'models', name: 'Models', icon: Cpu },
  { id: 'history', name: 'History', icon: History },
] satisfies { id: Screen; name: string; icon: unknown }[];
