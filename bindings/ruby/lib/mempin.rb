# frozen_string_literal: true

require "mempin/native"
require_relative "mempin/memory"
require_relative "mempin/recalled"

# Long-term memory for AI agents. Start at Mempin::Memory.
module Mempin
  VERSION = Native.mempin_version.freeze

  autoload :Langchain, File.expand_path("mempin/langchain", __dir__)
  autoload :RubyLLM, File.expand_path("mempin/ruby_llm", __dir__)

  private_constant :Native
end
