# frozen_string_literal: true

require_relative "results"
require_relative "warnings"

module Mempin
  # The operations of docs/operations.md. Arguments are keywords, which the core checks. Each
  # method also takes `deadline_ms`, and most take their main argument without its name.
  module Operations
    LEFT_OUT = "`export` left out the store's rooms, secrets or other accounts; " \
               "`mempin backup` and `mempin copy` cover them"
    private_constant :LEFT_OUT

    class << self
      private

      def operation(name, type, main = nil)
        define_method(name) { |*given, **args| type.new(run(name, named(main, given, args))) }
      end

      # Yields every item of every page, or returns an Enumerator that fetches pages as it goes.
      def paged(method, name, type)
        define_method(method) do |**args, &block|
          return Enumerator.new { |items| public_send(method, **args, &items) } unless block

          begin
            page = type.new(run(name, args))
            Warnings.once(LEFT_OUT) if page[:left_out]
            page.each(&block)
            args = args.except("cursor").merge(cursor: page.next_cursor)
          end while page.next_cursor # rubocop:disable Lint/Loop -- `loop` would swallow a StopIteration.
        end
      end
    end

    operation :write, Written, :content
    operation :write_many, Batch, :items
    operation :search, SearchResult, :query
    operation :recent, Page
    operation :get, Record, :id
    operation :update, Record, :id
    operation :forget, Erased, :id
    operation :erase, Erased
    operation :stats, Stats
    operation :check, CheckResult
    operation :context, Context, :query
    operation :capture, Batch, :messages
    operation :feedback, Rating, :ids
    operation :graph, Graph, :seeds
    operation :create_room, Room, :name
    operation :invite_to_room, Invitation, :room_id
    operation :join_room, Room, :code
    operation :list_rooms, Rooms
    operation :leave_room, Result, :room_id
    operation :archive_room, Result, :room_id
    operation :list_members, Members, :room_id
    operation :remove_member, Result, :room_id
    operation :list_invites, Invites, :room_id
    operation :revoke_invite, Result, :invite_id
    operation :put_secret, StoredSecret, :alias
    operation :get_secret, SecretValue, :alias
    operation :delete_secret, Erased, :alias
    operation :list_secrets, Secrets
    operation :create_key, NewKey
    operation :check_key, CheckedKey, :key
    operation :list_keys, Keys
    operation :revoke_key, Result, :id
    operation :list_audiences, Audiences
    operation :list_identities, Identities

    paged :export, :export, Page
    paged :each_recent, :recent, Page
    paged :each_identity, :list_identities, Identities

    # Yields each Progress. Leaving the block early cancels the import.
    def import(*given, **args)
      progress = ->(fields) { yield Progress.new(fields) } if block_given?
      Imported.new(run(:import, named(:path, given, args), &progress))
    end

    # Yields each Progress, as `import` does.
    def reindex(**args)
      progress = ->(fields) { yield Progress.new(fields) } if block_given?
      Reindexed.new(run(:reindex, args, &progress))
    end

    private

    def run(name, args, &)
      @client.run(name, args.except(:deadline_ms), deadline_ms: args[:deadline_ms], &)
    end

    # Refuses now what `run` would refuse later, for arguments that were given as options.
    def check_as_options(name, args)
      Encoder.dump(args, "invalid_option")
      @client.ask(:admit, op: name, args: Encoder::Raw.new(Encoder.dump(args.except(:deadline_ms))),
                          as_options: true, **args.slice(:deadline_ms).compact)
    end

    def named(main, given, args)
      return args if given.empty?

      if given.size > 1 || main.nil?
        raise ArgumentError, "wrong number of arguments (given #{given.size}, expected #{main ? "0..1" : 0})"
      end
      raise ArgumentError, "`#{main}` was given twice" if args.key?(main)

      args.merge(main => given.first)
    end
  end
end
