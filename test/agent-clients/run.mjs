import { runWithClients } from '../support/real-clients.mjs';

runWithClients('agent-clients', ['test/client', 'test/agent-clients']);
