// What only a hosted backend takes or gives. Records in a list keep the spelling of their source.

export type HeadersOption =
  Readonly<Record<string, string>> | Headers | readonly (readonly [string, string])[];

/** An own store that `backend` names accepts these and leaves them unused. */
export interface HostedOptions {
  /** Left out, it is the service's variable. Present but undefined, it is refused. */
  apiKey?: string | undefined;
  baseUrl?: string | URL | undefined;
  /** For one request. Default: 10,000. */
  timeoutMs?: number | undefined;
  /** Sent with each request. They cannot set the key. */
  headers?: HeadersOption | undefined;
  /** The authorities to trust, in place of the system's. Unused with `fetch`. */
  caFile?: string | undefined;
  /** Sends the requests in place of libcurl. It must honour `redirect: 'manual'`. */
  fetch?: ((url: string, init: RequestInit) => PromiseLike<Response>) | undefined;
  dangerouslyAllowBrowser?: boolean | undefined;

  /** past.dev only, as are the rest. See docs/past.md. */
  audience?: string | undefined;
  /** Gives each pin an audience of its own. Default: true. */
  private?: boolean | undefined;
  /** Sends a `ref` as the service's id, unchanged. */
  verbatimIds?: boolean | undefined;
  level?: 'low' | 'medium' | 'high' | 'extra-high' | undefined;
  maxTokens?: number | undefined;
}

export interface Audience {
  slug: string;
  name: string;
  kind: string;
  memberCount: number;
  memoryCount: number;
  reachesNobody: boolean;
  recomputedAt: string | null;
  createdAt: string;
  identities: string[] | null;
  rule: Record<string, unknown> | null;
}

export interface Identity {
  identity: string;
  traits: Record<string, string>;
  lastSeenAt: string | null;
  createdAt: string;
  updatedAt: string;
  origin: string;
}
