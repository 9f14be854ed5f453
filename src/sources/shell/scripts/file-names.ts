// A string such as `item.price` has the shape of a file's name, so a name with no folder needs a known extension.

const EXTENSIONS =
  `astro bash bat c cc cfg cjs clj cmake conf cpp cs csproj css csv cts dart env erb erl ex exs fs go gradle graphql
  h hcl hpp hs htm html ini ipynb java jl js json jsonc jsonl jsx kt kts less lock lua m md mdc mdx mjs mk ml mod mts nix php pl
  plist pm prisma properties proto ps1 py pyi r rb rs rst sass scala scss sh sol sql svelte svg swift tex tf toml ts tsv tsx txt
  vue xml yaml yml zig zsh`.split(/\s+/);
const FILE_NAME = new RegExp(
  String.raw`^(?:[\w@~./\0*()[\]-]*(?:[\w\0*\]]\.(?:${EXTENSIONS.join('|')})|\w/[\w.-]+\.[a-z]\w{0,9})|(?:[\w@~./\0-]*/)?(?:[A-Z][a-z]+file|README|LICENSE|CODEOWNERS|\.\w+(?:rc|ignore|config|attributes)|\.env[\w.]*))$`,
);

export function isFileName(text: string): boolean {
  return text.length < 300 && FILE_NAME.test(text);
}
