import { baseName } from '../../util/paths.ts';

const SECRET_NAMES = [
  /^\.env(?:$|[._-])|\.env$|^\.envrc$|^\.dev\.vars$/,
  /\.(?:pem|key|p8|p12|pfx|jks|keystore|ppk|kdbx|tfvars|tfstate)$/,
  /^id_(?:rsa|dsa|ecdsa|ed25519)[\w-]*$/,
  /^[._]netrc$|^\.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|my\.cnf)$/,
  /^\.?(?:credentials|secrets?)(?:\.(?:json|ya?ml|toml|ini|txt|properties))?$/,
  /^(?:service[-_]?account|client_secret).*\.json$/,
];
const SECRET_PLACES = /\/\.(?:ssh|gnupg|aws)\/|\/\.kube\/config$|\/\.docker\/config\.json$/;
const TEMPLATE = /[._-](?:example|sample|template|dist|defaults)(?:$|\.)|\.pub$|\.(?:md|[cm]?[jt]sx?)$/;

/** Whether a file exists to hold secrets, so that none of its text may be kept. The path is canonical. */
export function isSensitivePath(path: string): boolean {
  const name = baseName(path).toLowerCase();
  return (SECRET_NAMES.some((pattern) => pattern.test(name)) || SECRET_PLACES.test(path)) && !TEMPLATE.test(name);
}
