// The baseline for ingesting: reads every transcript below a folder, and parses each line.
const fs = require('node:fs');

(function visit(folder) {
  for (const name of fs.readdirSync(folder)) {
    const place = `${folder}/${name}`;
    if (fs.statSync(place).isDirectory()) visit(place);
    else if (name.endsWith('.jsonl')) fs.readFileSync(place, 'utf8').split('\n').forEach(parse);
  }
})(process.argv[2]);

function parse(line) {
  try {
    JSON.parse(line);
  } catch {
    // Real transcripts have damaged lines.
  }
}
