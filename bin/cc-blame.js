#!/usr/bin/env node
require('../dist/cc-blame.cjs');
