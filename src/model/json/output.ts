// The JSON results, typed once. docs/schema.json is generated from this folder, doc comments included.
import type { CompareJson, EventJson, SessionJson, SessionsJson, SurprisesJson } from './activity.ts';
import type { HistoryJson } from './history.ts';
import type { BlameJson, PeriodJson, ReportJson, WhyJson } from './lines.ts';
import type { ArchiveJson, DoctorJson, PullJson, PushJson } from './setup.ts';

/**
 * Validate against the command's own entry in $defs; the root accepts any of them. More fields may be added anywhere.
 * `cc-blame export` prints Agent Trace records, which have their own schema.
 */
export type OutputJson =
  | BlameJson
  | ReportJson
  | PeriodJson
  | WhyJson
  | HistoryJson
  | EventJson
  | SessionsJson
  | SessionJson
  | CompareJson
  | SurprisesJson
  | DoctorJson
  | ArchiveJson
  | PushJson
  | PullJson;
