import { runWithClients } from '../support/real-clients.mjs';

// The extension's folder holds vsce, which packs it.
runWithClients('editors', ['editors/vscode']);
