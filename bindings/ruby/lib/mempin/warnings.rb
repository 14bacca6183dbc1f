# frozen_string_literal: true

require "set"

module Mempin
  # Each is given once in the whole process, since a server makes a memory for each request.
  module Warnings
    @given = Set.new
    @lock = Mutex.new

    def self.once(message)
      warn "mempin: #{message}" if @lock.synchronize { @given.add?(message) }
    end
  end
  private_constant :Warnings
end
