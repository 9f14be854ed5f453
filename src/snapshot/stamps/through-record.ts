import type { CacheKey } from '../../cache/cache.ts';
import type { Verdict } from '../../model/verdict.ts';
import { longHashOf } from '../../util/hash.ts';
import type { RepoSnapshot } from '../snapshot.ts';
import { type Inputs, noInputs } from './inputs.ts';
import { type PackedVerdicts, packVerdicts, unpackVerdicts } from './packed-verdicts.ts';
import { checkStamp, makeStamp, type Stamp } from './stamp.ts';

interface Place {
  key: CacheKey;
  /** JSON that names every commit and file that is asked about. The key keeps the answer to one question at a time. */
  question: unknown;
  /** False only reads the record. */
  saves: boolean;
}

interface Recorded<Answer> extends PackedVerdicts {
  hash: string;
  stamp: Stamp;
  answer: Answer;
}

/** The history that counts is that of the commits in the question, so the stamp has no tip that could move. */
const NO_TIP = '';

/**
 * Returns a recorded answer about committed changes, or else the result of `work`, which has to pass `inputs` on to
 * `loadChanges`. Apart from its `verdicts`, the answer is JSON that holds nobody's words and no file's text.
 */
export async function throughRecord<Answer extends object & { verdicts?: Verdict[] }>(
  snapshot: RepoSnapshot,
  { key, question, saves }: Place,
  work: (inputs?: Inputs) => Promise<Answer>,
): Promise<Answer> {
  const hash = longHashOf(JSON.stringify(question));
  const record = snapshot.cache.get<Recorded<Answer>>(key);
  if (record?.hash === hash && (await checkStamp(snapshot, record.stamp, NO_TIP))?.isCurrent)
    return { ...record.answer, verdicts: unpackVerdicts(snapshot, record) };
  if (!saves) return work();
  const inputs = noInputs();
  const answer = await work(inputs);
  const { verdicts = [], ...rest } = answer;
  const packed = packVerdicts(snapshot, verdicts);
  const stamp = packed && (await makeStamp(snapshot, NO_TIP, inputs));
  if (stamp) snapshot.cache.put(key, { ...packed, hash, stamp, answer: rest });
  return answer;
}
