import type { Client } from '../client.js';
import type { Fields } from '../encode.js';
import { variable } from '../environment.js';
import { MempinError } from '../error.js';
import { callOptions } from '../perform.js';
import { PastApiError } from './error.js';
import { asApiError, connectPast, renamed, take } from './mapping.js';
import type { PastClient, PastClientOptions } from './types.js';

/** The service's own. The core's is lower. */
const RECALL_LIMIT = 100;

interface Outcome<T> {
  raw: T;
  request_id?: string;
}

async function run<T>(client: Client, op: string, args: Fields, options: unknown) {
  const settings = { ...callOptions(options), raw: true };
  try {
    return await client.run<Outcome<T>>(op, args, settings);
  } catch (error) {
    throw asApiError(error);
  }
}

const answerTo = async <T>(...call: Parameters<typeof run>): Promise<T> =>
  (await run<T>(...call)).raw;

/** With no identity and no audience, a private write would be stored where no user can read it. */
function checkReaders(settings: Fields): void {
  if ('domain' in settings || settings.audience || settings.private === false) return;
  const message = "give the `identity` whose memory this is, or `audience: 'project'` for everyone";
  throw new MempinError('invalid_domain', message);
}

/** Checks `options` and sends nothing. Each method resolves with the service's own answer. */
export function createPastClient(options: PastClientOptions = {}): PastClient {
  const settings = renamed(options, 'invalid_option');
  const project = connectPast(settings);
  // Each identity gets a client of its own, which must not read the environment anew.
  settings.apiKey ??= variable('PAST_API_KEY');
  settings.baseUrl ??=
    variable('PAST_API_HOST') || project.ask<{ base_url: string }>({ ask: 'service' }).base_url;

  return {
    async ingest(given, call) {
      const args = renamed(given, 'invalid_argument');
      const own = { ...settings, ...take(args, 'domain', 'audience') };
      checkReaders(own);
      return answerTo(connectPast(own), 'write', args, call);
    },
    async recall(given, call) {
      const args = renamed(given, 'invalid_argument');
      const own = { domain: undefined, ...take(args, 'domain', 'level', 'maxTokens') };
      const search = { ...args, limit: args.limit ?? RECALL_LIMIT, includeSuperseded: true };
      return answerTo(connectPast({ ...settings, ...own }), 'search', search, call);
    },
    async deleteDataPoint(id, call) {
      type Answer = Awaited<ReturnType<PastClient['deleteDataPoint']>>;
      const { raw: answer, request_id } = await run<Answer | PastApiError>(
        project,
        'forget',
        { id },
        call,
      );
      if ('ids' in answer) return answer;
      // For the core an unknown id is no failure, so the service's error comes as its answer.
      throw new PastApiError({
        code: answer.code,
        status: 404,
        requestId: request_id,
        debugMessage: answer.debugMessage,
        message: 'past.dev has no data point with this id',
      });
    },
    listAudiences: (call) => answerTo(project, 'list_audiences', {}, call),
    listIdentities: async (given = {}, call = undefined) =>
      answerTo(project, 'list_identities', renamed(given, 'invalid_argument'), call),
  };
}
