# frozen_string_literal: true

require_relative "encoder"
require_relative "errors"

module Mempin
  # One run of the function of `embedder` or `extractor`. It has a thread of its own, so that it
  # cannot hold a call past its deadline. The core times it out and checks the answer: docs/c-api.md.
  class Attempt
    # Set while an embedder runs: one that uses a memory would otherwise call itself without end.
    INSIDE = :mempin_embedding

    class << self
      # These two give the option as the core takes it, and the function that answers its events.
      def embedder(given)
        return [{ host: true, model: name_of(given) }, given] if given.respond_to?(:call)
        return [given, nil] if given in nil | String | Symbol

        split(given, :embed, '`embedder` must be "local", a callable, or a Hash with `local`, `url` or `embed`')
      end

      def extractor(given)
        return [{ host: true }, given] if given.respond_to?(:call)
        return [nil, nil] if given.nil?

        split(given, :extract, "`extractor` must be a callable, or a Hash with `url` or `extract`")
      end

      private

      def split(given, key, refusal)
        if given.is_a?(Hash)
          function = given[key] || given[key.name]
          return [given.except(key, key.name).merge(host: true), function] if function.respond_to?(:call)
          return [given, nil] if [function, *given.values_at(:host, "host")].none?
        end
        raise Error.of("invalid_option", refusal)
      end

      # The model that it, or the object whose method it is, names. Failing that, its own name.
      def name_of(function)
        owner = function.is_a?(Method) ? function.receiver : function
        model = owner.model if owner.respond_to?(:model)
        return model if model in String | Symbol

        type = owner.is_a?(Module) ? owner : owner.class
        "function:#{[type.name, (function.name if function.is_a?(Method))].compact.join(".")}"
      end
    end

    # The block is given the answer's JSON. A late function is not killed, since one that is
    # loading its model would then never get to the end.
    def initialize(function, request, &feed)
      @request = request
      @feed = feed
      inside = Thread.current.thread_variable?(INSIDE)
      raise ThreadError, "an embedder cannot itself search by meaning" if embeds? && inside

      Thread.new { work(function) }
    rescue ThreadError => e
      fail_with(e)
    end

    private

    def embeds? = @request.key?("texts")

    def work(function)
      return answer(answer: function.call(@request.except("request").transform_keys(&:to_sym))) unless embeds?

      Thread.current.thread_variable_set(INSIDE, true)
      answer(vectors: function.call(@request["texts"]).to_a.map { |vector| vector.to_a.map { Float(_1) } })
    rescue Exception => e # rubocop:disable Lint/RescueException -- A LoadError or SystemStackError is a failure too.
      fail_with(e)
    end

    def fail_with(error)
      answer(failure: "cut_off", message: "#{error.class}: #{error.message.b}".force_encoding(Encoding::UTF_8).scrub)
    end

    def answer(**fields) = @feed.call(Encoder.dump({ request: @request["request"], **fields }))
  end
  private_constant :Attempt
end
