# frozen_string_literal: true

require "time"
require_relative "result"

module Mempin
  # A stored memory. A hit has a `score`, where the backend gives one. A hosted service's hit may lack
  # `id` and `timestamp`, and past.dev's has `excerpts`.
  class Record < Result
    fields :id, :content, :domain, :speaker, :author, :concepts, :label, :metadata, :ref, :superseded_by,
           :superseded_at, :writer, :feedback, :score, :via, :excerpts

    # In UTC.
    def timestamp = self[:timestamp]&.then { Time.iso8601(_1) }
  end

  # `stored?` is false when the memory was there already.
  class Written < Result
    fields :stored?, :id, :superseded
  end

  class Batch < List
    fields items: Written
  end

  class SearchResult < List
    fields :more?, :degraded?, :pending?, items: Record
  end

  # `next_cursor` is nil on the last page.
  class Page < List
    fields :next_cursor, items: Record
  end

  # The recall block, or "", and the memories in it.
  class Context < List
    fields :text, :degraded?, items: Record
  end

  class Erased < Result
    fields :erased
  end

  class DomainStats < Result
    fields :name, :memories
  end

  class Stats < Result
    fields :memories, :superseded, :hebbian_edges, :episodes, :prototypes, :avg_valence, :avg_importance,
           domains: DomainStats
  end

  class Imported < Result
    fields :imported, :duplicates
  end

  class Reindexed < Result
    fields :rebuilt, :embedded, :refused
  end

  # An import counts bytes of a file or records of a list; a reindex, domains and then memories.
  class Progress < Result
    fields :phase, :done, :total
  end

  class CheckResult < Result
    fields :ok?, :problems, :path, :format, :engine, :journal
  end

  class Rating < Result
    fields :updated_count, :avg_valence, :coactivation_edges
  end

  class Node < Result
    fields :concept, :degree
  end

  class Edge < Result
    fields :source, :target, :weight, :valence, :count, :updated_at
  end

  class Graph < Result
    fields :truncated?, :min_weight_applied, nodes: Node, edges: Edge
  end

  class Room < Result
    fields :room_id, :address, :name, :description, :role, :scope, :archived?, :already_member?
  end

  class Rooms < List
    fields rooms: Room
  end

  class Invitation < Result
    fields :share_message, :join_url, :code, :scope, :room_address, :expires_at, :invite_id

    private

    def hidden = %i[share_message join_url code]
  end

  class Member < Result
    fields :account, :role, :scope, :joined_at
  end

  class Members < List
    fields members: Member
  end

  class Invite < Result
    fields :invite_id, :scope, :max_uses, :uses, :expires_at, :revoked?
  end

  class Invites < List
    fields invites: Invite
  end

  class StoredSecret < Result
    fields :alias
  end

  class SecretValue < Result
    fields :alias, :value

    private

    def hidden = %i[value]
  end

  # Its alias, never its value.
  class Secret < Result
    fields :alias, :context, :concepts
  end

  class Secrets < List
    fields secrets: Secret
  end

  class NewKey < Result
    fields :id, :key, :account, :domain

    private

    def hidden = %i[key]
  end

  class CheckedKey < Result
    fields :id, :account, :domain, :max_memories
  end

  # Its id, never the key.
  class Key < Result
    fields :id, :account, :domain, :label, :max_memories, :created_at, :revoked?
  end

  class Keys < List
    fields keys: Key
  end

  class Audience < Result
    fields :slug, :name, :kind, :member_count, :memory_count, :reaches_nobody?, :recomputed_at, :created_at,
           :identities, :rule
  end

  class Audiences < List
    fields audiences: Audience
  end

  class Identity < Result
    fields :identity, :traits, :last_seen_at, :created_at, :updated_at, :origin
  end

  class Identities < List
    fields :next_cursor, identities: Identity
  end

  # A tool as MCP defines it.
  class Tool < Result
    fields :name, :title, :description, :input_schema, :output_schema, :annotations
  end

  # An MCP tool result. The model reads only the text.
  class ToolResult < Result
    fields :content, :structured_content

    def error? = self[:isError] == true
    def text = content.map { _1["text"] }.join("\n")
    alias to_s text
  end
end
