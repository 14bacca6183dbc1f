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
  spec.requirements = ["make and a C compiler"]
  spec.metadata["rubygems_mfa_required"] = "true"
  spec.metadata["mnemoverse_surface"] = File.read(File.join(__dir__, "CMakeLists.txt"))[/SURFACE_VERSION ([\d.]+)/, 1]

  # scripts/package adds native.c, which spares its users SWIG, and for a platform's gem prebuilt/.
  files = %w[*LICENSE* README.md docs/ruby.md CMakeLists.txt cmake/* core/**/* swig/mempin.i prebuilt/*
             bindings/ruby/CMakeLists.txt bindings/ruby/ext/{extconf.rb,exports.map,native.c}
             bindings/ruby/{lib,sig}/**/*]
  spec.files = Dir.glob(files, base: __dir__).select { File.file?(File.join(__dir__, _1)) }
  spec.require_paths = ["bindings/ruby/lib"]
  spec.extensions = ["bindings/ruby/ext/extconf.rb"]

  if File.directory?(File.join(__dir__, "prebuilt"))
    spec.platform = "#{Gem::Platform.local.cpu}-#{Gem::Platform.local.os}"
    spec.bindir = "bindings/ruby/exe"
    spec.executables = ["mempin"]
  else
    spec.requirements << "CMake 3.22, libcsv, libcurl, jansson, libsodium, SQLite, libstemmer, utf8proc"
  end
end
