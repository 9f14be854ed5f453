/**
 * Secrets that their prefix gives away. Lengths are lower bounds: vendors change them, and a token that was pasted in
 * part is still worth hiding.
 */
export const VENDOR_TOKENS = new RegExp(
  `\\b(?:${[
    /sk-(?:ant-[\w-]{8,}|(?=[\w-]{0,100}[\dA-Z])[\w-]{20,})/,
    /[sr]k_(?:live|test)_\w{10,}/,
    /(?:gh[pousr]|github_pat|whsec|shp(?:at|ca|pa|ss)|do[opr]_v1|lin_api|dckr_pat|figd|gsk|glsa|sntry[su]|sb_secret|pscale_(?:tkn|pw))_[\w-]{16,}/,
    /(?:npm|hf|ntn|sbp|r8|rubygems)_[A-Za-z\d]{30,}[\w=-]*/,
    /vc[pikar]_[A-Za-z\d]{20,}/,
    /(?:ops|glc)_[A-Za-z\d]{16}[\w+/=-]{14,}/,
    /(?:gl(?:pat|dt|rt|ptt)|xox[abeoprs]|xapp|pypi-AgE\w|AGE-SECRET-KEY)-?[\w-]{16,}/,
    /(?:xai-|pplx-|tvly-|PMAK-|NRAK-|dapi|ATATT|hv[sbr]\.|dp\.(?:pt|st)\.)[A-Za-z\d]{24}[\w=-]*/,
    /(?:AKIA|ASIA|ABIA|ACCA)[A-Z\d]{16}\b/,
    /(?:AIza|ya29\.|GOCSPX-)[\w-]{20,}/,
    /SG\.[\w-]{16,64}\.[\w-]{16,}/,
    /eyJ[\w-]{8,2000}\.[\w-]{8,}(?:\.[\w-]*)?/,
    /hooks\.slack\.com\/services\/[\w/]{20,}/,
    /discord(?:app)?\.com\/api\/webhooks\/[\w/-]{20,}/,
  ]
    .map(({ source }) => source)
    .join('|')})`,
  'g',
);
