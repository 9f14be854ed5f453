process.on('exit', () => {
  require('node:fs').writeFileSync(`${process.env.HOME}/peak-memory`, String(process.resourceUsage().maxRSS * 1024));
});
