# frozen_string_literal: true

# Links the extension to the library that a platform's gem carries. With none that loads here, hands
# the build to the project's CMake files, which know the core's sources and libraries.
# Arguments that start with -D go to CMake: `gem install mempin -- -DCMAKE_PREFIX_PATH=/opt`.
require "etc"
require "rbconfig"
require "shellwords"

ROOT = File.expand_path("../../..", __dir__)
PREBUILT = File.join(ROOT, "prebuilt")
GENERATED = File.join(__dir__, "native.c")

def runs?(program) = system(program, "--version", out: File::NULL, err: File::NULL)

# Gives the Debian package of each thing that every build needs, and that is not here.
def missing_tools(compiler)
  { "make" => runs?("make"), "gcc libc6-dev" => runs?(compiler.split.first),
    "ruby-dev" => File.exist?(File.join(RbConfig::CONFIG["rubyhdrdir"], "ruby.h")) }.reject { |_, found| found }.keys
end

def insist_on(packages)
  abort "mempin needs more to build. On Debian: apt-get install #{packages.join(" ")}" unless packages.empty?
end

# RubyGems puts the extension in two folders. Relative paths let an installed bundle be moved.
def library_paths
  ["$$ORIGIN/../../../../prebuilt", "$$ORIGIN/../../../../../gems/#{File.basename(ROOT)}/prebuilt", PREBUILT]
end

def use_prebuilt
  insist_on missing_tools(RbConfig::CONFIG["CC"])
  require "mkmf"
  # rubocop:disable Style/GlobalVars -- mkmf has no other way in.
  $INCFLAGS << " -I../../../core/include"
  $LOCAL_LIBS << " ../../../prebuilt/libmempin.so.0"
  $DLDFLAGS << " -Wl,--version-script=exports.map"
  library_paths.each { $DLDFLAGS << " -Xlinker -rpath -Xlinker #{_1.shellescape.gsub("\\$\\$", "\\$$")}" }
  # rubocop:enable Style/GlobalVars
  create_makefile("mempin/native")
end

def build_from_source
  missing = missing_tools(ENV.fetch("CC", "cc"))
  missing << "cmake" unless runs?("cmake")
  missing << "swig" unless File.exist?(GENERATED) || system("swig", "-version", out: File::NULL, err: File::NULL)

  settings = ["-DMEMPIN_RUBY=ON", "-DMEMPIN_PROGRAM=OFF", "-DMEMPIN_RUBY_PROGRAM=#{RbConfig.ruby}", *ARGV.grep(/\A-D/)]
  settings << "-DMEMPIN_RUBY_GENERATED=#{GENERATED}" if File.exist?(GENERATED)
  # CMake runs even so, to name the missing libraries in the same attempt.
  configured = system("cmake", "-S", ROOT, "-B", "cmake-build", "-G", "Unix Makefiles", *settings)
  insist_on missing
  configured ? File.write("Makefile", CMAKE_MAKEFILE) : abort
end

CMAKE_MAKEFILE = <<~MAKE.freeze
  sitearchdir = #{RbConfig::CONFIG["sitearchdir"].shellescape}

  all:
  \tcmake --build cmake-build --target mempin_ruby --parallel #{Etc.nprocessors}

  install:
  \tmkdir -p $(DESTDIR)$(sitearchdir)/mempin
  \tcp cmake-build/ruby/mempin/native.so $(DESTDIR)$(sitearchdir)/mempin/
  \trm -rf cmake-build

  clean:
MAKE

runs?(File.join(PREBUILT, "mempin")) ? use_prebuilt : build_from_source
