// Tools in a provider's own format, for a loop written by hand. See docs/providers.md.
import type { Client, RequestOptions } from './client.js';
import { fieldsOf } from './encode.js';
import { MempinError } from './error.js';

export function providerTools(client: Client, format: string, options: unknown): unknown[] {
  const { strict, ...others } = fieldsOf(options, 'the options', 'invalid_argument');
  if (Object.keys(others).length > 0 || typeof (strict ?? false) !== 'boolean') {
    throw new MempinError('invalid_argument', 'the one option is `strict`: true or false');
  }
  return client.ask<{ tools: unknown[] }>({ ask: 'provider_tools', format, strict }).tools;
}

export async function respond(
  client: Client,
  format: string,
  call: unknown,
  options: RequestOptions,
): Promise<unknown> {
  const { tool, args } = client.ask<{ tool: string; args: unknown }>({
    ask: 'provider_call',
    format,
    call,
  });
  const { content, isError } = await client.call(tool, args, options);
  const question = { ask: 'provider_message', format, call, result: { content, isError } };
  return client.ask<{ message: unknown }>(question).message;
}
