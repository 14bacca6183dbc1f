# frozen_string_literal: true

Gem::Specification.new do |spec|
  spec.name = "mempin"
  spec.version = File.read(File.join(__dir__, "CMakeLists.txt"))[/project\(mempin VERSION (\S+)/, 1]
  spec.summary = "Long-term memory for AI agents"
  spec.description = "Memory tools and recall for language models, pinned to one user, in an embedded " \
                     "SQLite store or a hosted service. With adapters for RubyLLM and langchainrb."
  spec.authors = ["The mempin authors"]
  spec.license = "MIT"
  spec.required_ruby_version = ">= 3.1"
  spec.requirements = ["CMake 3.22, make, a C compiler, libcurl, jansson, libsodium, SQLite, libstemmer, utf8proc"]
  spec.metadata["rubygems_mfa_required"] = "true"

  sources = %w[LICENSE README.md docs/ruby.md CMakeLists.txt cmake/* core/**/* bindings/ruby/CMakeLists.txt
               bindings/ruby/ext/{extconf.rb,exports.map} bindings/ruby/{lib,sig}/**/*]
  # scripts/build has SWIG make that file, so that installing the gem needs no SWIG.
  spec.files = Dir.glob(sources, base: __dir__).select { File.file?(File.join(__dir__, _1)) } + ["build/ruby/native.c"]
  spec.require_paths = ["bindings/ruby/lib"]
  spec.extensions = ["bindings/ruby/ext/extconf.rb"]
end
