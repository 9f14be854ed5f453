import { restoresBackup } from '../../attribution/candidates.ts';
import { MAX_COPY_CHAIN } from '../../attribution/thresholds.ts';
import type { Edit } from '../../model/edit.ts';
import { editsAt } from '../../store/edits.ts';
import type { Store } from '../../store/store.ts';

/** Returns the edits together with those made to the files that they copied or moved into place. */
export function withSources(store: Store, edits: Edit[], depth = 0): Edit[] {
  return edits.flatMap((edit) => {
    const { content, time } = edit;
    if (content.form !== 'copy' || depth >= MAX_COPY_CHAIN) return edit;
    const making = editsAt(store, [content.from]).filter((one) => one.time <= time && one.content.form !== 'delete');
    return restoresBackup(edit, making) ? [] : [edit, ...withSources(store, making, depth + 1)];
  });
}
