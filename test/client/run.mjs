import { runWithClients } from '../support/real-clients.mjs';

runWithClients('client', ['test/client']);
