// What belongs to an account rather than to a domain. Records in a list keep the core's spelling.
import type { CallOptions } from './types.js';

export interface InviteArguments {
  roomId: string;
  scope?: 'read' | 'read_write' | undefined;
  expiresInDays?: number | undefined;
  maxUses?: number | undefined;
}

export interface Invitation {
  shareMessage: string;
  /** What `revokeInvite` takes. */
  inviteId?: string;
  joinUrl?: string;
  /** Whoever holds it can join. */
  code?: string;
  scope?: string;
  roomAddress?: string;
  expiresAt?: string | null;
}

export interface JoinedRoom {
  roomId: string;
  /** The room as a `domain`. */
  address: string;
  name?: string;
  scope?: string;
  alreadyMember?: boolean;
}

export interface Room {
  room_id: string;
  name?: string;
  description?: string;
  address: string;
  role: string;
  scope?: string;
  archived: boolean;
}

export interface Secret {
  alias: string;
  context: string;
  concepts: string[];
}

export interface NewSecret {
  alias: string;
  value: string;
  /** What it is for. A model may read this and `concepts`. */
  context?: string | undefined;
  concepts?: readonly string[] | undefined;
}

export interface Member {
  account: string;
  role: string;
  scope: string;
  joined_at: string;
}

export interface Invite {
  invite_id: string;
  scope: string;
  max_uses: number;
  uses: number;
  expires_at: string;
  revoked: boolean;
}

type Nothing = Record<string, never>;
type OfRoom = string | { roomId: string };
type OfSecret = string | { alias: string };

/** See docs/rooms.md and docs/vault.md. */
export interface AccountOperations {
  createRoom(
    args: string | { name: string; description?: string | undefined },
    options?: CallOptions,
  ): Promise<{ roomId: string; address: string; name?: string }>;
  inviteToRoom(args: string | InviteArguments, options?: CallOptions): Promise<Invitation>;
  joinRoom(args: string | { code: string }, options?: CallOptions): Promise<JoinedRoom>;
  listRooms(args?: Nothing, options?: CallOptions): Promise<{ rooms: Room[] }>;
  /** What the account wrote there stays. */
  leaveRoom(args: OfRoom, options?: CallOptions): Promise<Nothing>;
  /** Closes the room to everyone, for good. */
  archiveRoom(args: OfRoom, options?: CallOptions): Promise<Nothing>;
  listMembers(args: OfRoom, options?: CallOptions): Promise<{ members: Member[] }>;
  removeMember(args: { roomId: string; account: string }, options?: CallOptions): Promise<Nothing>;
  /** Never their codes. */
  listInvites(args: OfRoom, options?: CallOptions): Promise<{ invites: Invite[] }>;
  revokeInvite(args: string | { inviteId: string }, options?: CallOptions): Promise<Nothing>;

  /** Replaces any secret with that alias. */
  putSecret(args: NewSecret, options?: CallOptions): Promise<{ alias: string }>;
  /** Rejects with `not_found` when there is no such secret. */
  getSecret(args: OfSecret, options?: CallOptions): Promise<{ alias: string; value: string }>;
  deleteSecret(args: OfSecret, options?: CallOptions): Promise<{ erased: number }>;
  /** Their aliases, never their values. */
  listSecrets(args?: Nothing, options?: CallOptions): Promise<{ secrets: Secret[] }>;
}
