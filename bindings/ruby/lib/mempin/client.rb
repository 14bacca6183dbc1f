# frozen_string_literal: true

require "io/wait"
require "json"
require_relative "attempt"
require_relative "encoder"
require_relative "errors"
require_relative "notices"
require_relative "tracing"

module Mempin
  # One client of the core. Its handle goes only with the object, so no thread can free it under
  # another's call, and each call has a queue of its own, so nothing here needs a lock.
  class Client
    # `hosts` maps the name of an event with which the core asks for something, such as "http", to
    # a callable that takes the event's fields and returns the answer's.
    def initialize(options, hosts = {})
      @hosts = hosts
      embedder, @embed = Attempt.embedder(options[:embedder] || options["embedder"])
      extractor, @extract = Attempt.extractor(options[:extractor] || options["extractor"])
      options = options.except("embedder", "extractor").merge({ embedder:, extractor: }.compact)
      @handle, refusal = Native.mempin_client_new(Encoder.dump(options, "invalid_option"))
      result_of(parse(refusal)) unless @handle
    end

    def ask(name, **fields)
      result_of(parse(Native.mempin_client_ask(@handle, Encoder.dump({ ask: name, **fields }))))
    end

    def run(operation, args, deadline_ms: nil, &progress)
      submit({ op: operation, args: Encoder::Raw.new(Encoder.dump(args)), deadline_ms:, progress: !progress.nil? },
             &progress)
    end

    # What is due of a chat's turns, with `function` if there is no `extractor`.
    def learn(scope, function)
      submit({ op: "extract", args: scope.merge(host: true, when_due: true) }, @extract || function)
    end

    def submit(request, extract = @extract, &)
      started = Time.now if Tracing.on?
      event = exchange(Encoder.dump(request.merge(span: started && true).compact), extract, &)
      Tracing.record(event["span"], started) if event["span"]
      Notices.handle(event) { submit(_1) }
      result_of(event)
    end

    private

    # However the block is left, its queue is freed, which cancels the call.
    def exchange(json, extract, &)
      Native.with_queue do |queue|
        descriptor_of(queue) # Fails before any work if there is none to be had.
        id = Native.mempin_submit(queue, @handle, json)
        raise NoMemoryError, "mempin could not start the call" if id.zero?

        follow(queue, id, extract, &)
      end
    end

    # Not `loop`, which would swallow a StopIteration from the caller's block.
    def follow(queue, id, extract, &)
      until (event = next_event(queue)).key?("result") || event.key?("error")
        name, fields = event.first
        case name
        when "progress" then yield(fields)
        when "embed", "extract"
          Attempt.new(name == "embed" ? @embed : extract, fields) { feed_if_wanted(queue, id, _1) }
        else Native.mempin_feed(queue, id, hosted_answer(name, fields))
        end
      end
      event
    end

    def feed_if_wanted(queue, id, json)
      Native.mempin_feed(queue, id, json)
    rescue ArgumentError
      nil # The call has ended, and its queue is freed.
    end

    def hosted_answer(name, fields) = Encoder.dump(@hosts.fetch(name).call(fields).merge(fields.slice("request")))

    def next_event(queue)
      until (json = Native.mempin_next(queue))
        # Asked each time, because a fork gives the child another descriptor.
        ready = IO.for_fd(descriptor_of(queue), autoclose: false).wait_readable
        # async 1.x reports its own timeouts in this way.
        raise Error.of("cancelled", "the fiber scheduler stopped the wait") unless ready
      end
      parse(json)
    end

    def descriptor_of(queue)
      descriptor = Native.mempin_queue_fd(queue)
      return descriptor unless descriptor.negative?

      raise Error.of("out_of_memory", "the process has no file descriptor left; raise its limit (ulimit -n)")
    end

    def parse(json) = JSON.parse(json, max_nesting: false)

    def result_of(event)
      error = event["error"]
      raise Error.of(error["code"], error["message"], error) if error

      event["result"]
    end
  end
  private_constant :Client
end
