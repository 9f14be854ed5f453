/** Stops git from asking for a password, since the user does not expect a hook to reach a remote. */
export function forbidPasswordPrompts(): void {
  Object.assign(process.env, {
    GIT_TERMINAL_PROMPT: '0',
    GCM_INTERACTIVE: 'never',
    SSH_ASKPASS: 'false',
    SSH_ASKPASS_REQUIRE: 'force',
  });
}
