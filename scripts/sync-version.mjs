// npm's `version` step. Claude Code reads the plugin's manifest as it is in the repository, so that needs a copy.
import fs from 'node:fs';

const manifest = '.claude-plugin/plugin.json';
const { version } = JSON.parse(fs.readFileSync('package.json', 'utf8'));
fs.writeFileSync(manifest, fs.readFileSync(manifest, 'utf8').replace(/(?<="version": ")[^"]*/, version));
