#!/usr/bin/env node
require('../dist/lsp.cjs');
