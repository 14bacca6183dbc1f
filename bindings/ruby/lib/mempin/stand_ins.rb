# frozen_string_literal: true

module Mempin
  # Changed copies of a chat's messages, which stand in for them while the model is being asked. So
  # what memory adds is never persisted, and the application's own messages stay as they are.
  class StandIns
    # Most messages have no writers, and one that was made anew would lose some of its fields.
    def self.set(copy, field, value)
      return copy.public_send(:"#{field}=", value) if copy.respond_to?(:"#{field}=")

      copy.instance_variable_set(:"@#{field}", value)
    end

    def initialize
      @originals = {}.compare_by_identity
    end

    # The block changes the copy.
    def replace(messages, at, &)
      copy = messages[at].dup.tap(&)
      @originals[copy] = @originals.fetch(messages[at], messages[at])
      messages[at] = copy
    end

    def prepend(messages, message)
      @originals[message] = nil
      messages.unshift(message)
    end

    def taken_out_of(messages) = messages.filter_map { @originals.fetch(_1, _1) }
  end

  # For a chat that has recall. A copy gets recall of its own, through the chat's `mempin_detach`.
  module Copying
    # Object#dup keeps instance variables, but drops the modules that use them.
    def dup
      modules = singleton_class.included_modules - self.class.included_modules
      super.extend(*modules.select { _1.name&.start_with?("Mempin::") }).tap { _1.__send__(:mempin_detach) }
    end

    private

    def initialize_clone(...)
      super
      mempin_detach
    end
  end
  private_constant :StandIns, :Copying
end
