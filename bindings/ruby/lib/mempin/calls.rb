# frozen_string_literal: true

require_relative "warnings"

module Mempin
  # How Operations declares its methods.
  module Definitions
    private

    def operation(name, type, main = nil)
      define_method(name) { |*given, **args| type.new(run(name, named(main, given, args))) }
    end

    # Its block is told of the progress.
    def long_operation(name, type, main = nil)
      define_method(name) do |*given, **args, &block|
        report = ->(fields) { block.call(Progress.new(fields)) } if block
        type.new(run(name, named(main, given, args), &report))
      end
    end

    # Yields every item of every page, or returns an Enumerator that fetches pages as it goes.
    def paged(method, name, type)
      define_method(method) do |**args, &block|
        return Enumerator.new { |items| public_send(method, **args, &items) } unless block

        begin
          page = type.new(run(name, args))
          Warnings.once(page[:warning]) if page[:warning]
          page.each(&block)
          args = args.except("cursor").merge(cursor: page.next_cursor)
        end while page.next_cursor # rubocop:disable Lint/Loop -- `loop` would swallow a StopIteration.
      end
    end
  end

  # What those methods share.
  module Calls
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
  private_constant :Definitions, :Calls
end
