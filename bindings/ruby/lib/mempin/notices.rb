# frozen_string_literal: true

require "English"
require_relative "errors"
require_relative "warnings"

module Mempin
  # What a final event may carry beside its result: docs/c-api.md. Follow-ups run one after another
  # on a thread, which the process waits for at a normal exit.
  module Notices
    @pending = {}
    @lock = Mutex.new

    class << self
      def handle(event, &submit)
        Warnings.once(event["warning"]) if event["warning"]
        key, request = event["follow_up"]&.values_at("key", "request")
        later(key) { submit.call(request) } if key
      end

      # Unless work under that key is waiting or under way. With `again`, work that is under way does
      # not count, since it may have looked too early.
      def later(key, again: false, &work)
        @lock.synchronize do
          start unless @thread&.alive?
          key = [key, :again] if again && @pending.first&.first == key
          @pending[key] ||= work
        end
      end

      private

      # In a fork's child, what is pending is the parent's.
      def start
        @pending.clear
        at_exit { @thread&.join if $ERROR_INFO in nil | SystemExit } unless @is_awaited
        @is_awaited = true
        @thread = Thread.new { nil while run_next }
      end

      def run_next
        key, work = @lock.synchronize { @pending.first || (@thread = nil) }
        work&.call
        !work.nil?
      rescue Error => e
        Warnings.once(e.message)
        true
      ensure
        @lock.synchronize { @pending.delete(key) }
      end
    end
  end
  private_constant :Notices
end
