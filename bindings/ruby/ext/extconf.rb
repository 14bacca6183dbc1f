# frozen_string_literal: true

# Hands the build to the project's CMake files, which know the core's sources and libraries.
# Arguments that start with -D go to CMake: `gem install mempin -- -DCMAKE_PREFIX_PATH=/opt`.
require "etc"
require "rbconfig"
require "shellwords"

root = File.expand_path("../../..", __dir__)
generated = File.join(root, "build/ruby/native.c")

missing = { "cmake" => "cmake", "make" => "make", ENV.fetch("CC", "cc").split.first => "gcc libc6-dev" }
          .reject { |program, _| system(program, "--version", out: File::NULL, err: File::NULL) }
unless missing.empty?
  abort "mempin needs #{missing.keys.join(", ")}. On Debian: apt-get install #{missing.values.join(" ")}"
end

settings = ["-DMEMPIN_RUBY=ON", "-DMEMPIN_RUBY_PROGRAM=#{RbConfig.ruby}", *ARGV.grep(/\A-D/)]
settings << "-DMEMPIN_RUBY_GENERATED=#{generated}" if File.exist?(generated)
system("cmake", "-S", root, "-B", "cmake-build", "-G", "Unix Makefiles", *settings) or abort

File.write("Makefile", <<~MAKE)
  sitearchdir = #{RbConfig::CONFIG["sitearchdir"].shellescape}

  all:
  \tcmake --build cmake-build --target mempin_ruby --parallel #{Etc.nprocessors}

  install:
  \tmkdir -p $(DESTDIR)$(sitearchdir)/mempin
  \tcp cmake-build/ruby/mempin/native.so $(DESTDIR)$(sitearchdir)/mempin/
  \trm -rf cmake-build

  clean:
MAKE
