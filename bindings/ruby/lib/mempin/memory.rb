# frozen_string_literal: true

require_relative "client"
require_relative "operations"
require_relative "tool"

module Mempin
  # Tools for a model, and operations for your own code. Threads, fibers and forked children may
  # share one, and it is cheap enough to make one for each request.
  class Memory
    include Operations

    # As `new`. With a block, closes the memory afterwards and returns the block's value.
    def self.open(**options)
      memory = new(**options)
      return memory unless block_given?

      begin
        yield memory
      ensure
        memory.close
      end
    end

    # Checks the options of docs/options.md, and opens nothing. `approve` is called with the name
    # and arguments of a tool call that needs approval and has none. Only `true` lets it run.
    def initialize(approve: nil, **options)
      unless approve.nil? || approve.respond_to?(:call)
        raise Error.of("invalid_option", "`approve` must respond to `call`")
      end

      @approve = approve
      @client = connect(options)
    end

    # The definitions of the tools on offer.
    def tools = @client.ask(:tools)["tools"].map { Tool.new(_1) }

    # Text for the system prompt, which names only those tools.
    def instructions = @client.ask(:instructions)["instructions"]

    # False for a call that cannot be read: that one fails when it runs, approved or not.
    def needs_approval?(name, args = {})
      @client.ask(:needs_approval, tool: name, args: text_of(args))["needs_approval"]
    rescue InvalidInputError
      false
    end

    # Whether any call of this tool needs approval.
    def may_need_approval?(name) = @client.ask(:tools)["may_need_approval"].include?(name.to_s)

    # Runs a tool as a model would: a failure is a result. `args` is a Hash or the model's JSON text.
    def call(name, args = {}, approved: nil, deadline_ms: nil)
      raise Error.of("invalid_argument", "`approved` must be true, false or nil") unless approved in true | false | nil

      # Written out first, so that what runs is what `approve` was shown.
      tool, text = written(name, args) { |error| return unreadable(error) }
      approved = approval_of(name, text) if approved.nil?
      ToolResult.new(@client.submit({ tool:, args: text, approved:, deadline_ms: }))
    end

    # The value of a request's `tools`, in a format of docs/providers.md.
    def provider_tools(format, strict: false) = @client.ask(:provider_tools, format:, strict:)["tools"]

    # Runs one tool call of a provider's reply, and returns what answers it in the next request.
    def respond(format, tool_call, approved: nil, deadline_ms: nil)
      given = plain(tool_call)
      read = @client.ask(:provider_call, format:, call: given)
      result = call(read["tool"], read["args"], approved:, deadline_ms:)
      @client.ask(:provider_message, format:, call: given, result:)["message"]
    end

    # Waits for the calls in flight. Later ones raise ClosedError. Safe to repeat.
    def close
      @client.run(:close, {})
      nil
    rescue ClosedError
      nil
    end

    # Says where the memories are, and never shows a URL or a key.
    def inspect
      fields = @client ? @client.ask(:client) : {}
      "#<#{[self.class, *fields.map { |name, value| "#{name}=#{value.inspect}" }].join(" ")}>"
    end

    private

    def connect(options)
      if options.values_at(:fetch, "fetch").any?
        raise Error.of("invalid_option", "`fetch` is for Node; in Ruby the core sends the requests")
      end

      Client.new(options)
    end

    def text_of(args) = args.is_a?(String) ? args.dup : Encoder.dump(args)

    def written(name, args)
      text = text_of(args)
      Encoder.dump({ arguments: text }) if args.is_a?(String)
      [Encoder::Raw.new(Encoder.dump(name)), text]
    rescue InvalidInputError => e
      yield e
    end

    def unreadable(error)
      ToolResult.new("content" => [{ "type" => "text", "text" => "Error: #{error.message}" }], "isError" => true)
    end

    # For the adapters, which then leave out the framework's approval step.
    def approver? = !@approve.nil?

    def learn(scope, model) = @client.learn(scope, model)

    def approval_of(name, text)
      return false unless approver? && needs_approval?(name, text)

      @approve.call(name.to_s, parsed_if_possible(text)).equal?(true)
    end

    def parsed_if_possible(text)
      JSON.parse(text)
    rescue JSON::ParserError
      text.dup
    end

    # The providers' own gems give objects, each of which has `to_h`.
    def plain(value, depth = 0)
      return value if (value in Array | nil) || !value.respond_to?(:to_h) || depth > 1

      value.to_h.transform_values { plain(_1, depth + 1) }
    end
  end
end
