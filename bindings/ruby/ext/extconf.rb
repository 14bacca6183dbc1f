# frozen_string_literal: true

# Links the extension to the library that a platform's gem carries. With none that loads here, hands
# the build to the project's CMake files, which know the core's sources and libraries.
# Arguments that start with -D go to CMake: `gem install mempin -- -DCMAKE_PREFIX_PATH=/opt`.
require "etc"
require "open3"
require "rbconfig"
require "shellwords"

ROOT = File.expand_path("../../..", __dir__)
PREBUILT = File.join(ROOT, "prebuilt")
GENERATED = File.join(__dir__, "native.c")

def runs?(program, flag = "--version") = system(program, flag, out: File::NULL, err: File::NULL)

# Gives the Debian package of each thing that every build needs, and that is not here.
def missing_tools(compiler)
  { "make" => runs?("make"), "gcc libc6-dev" => runs?(compiler.split.first),
    "ruby-dev" => File.exist?(File.join(RbConfig::CONFIG["rubyhdrdir"], "ruby.h")) }.reject { |_, found| found }.keys
end

# The lines are short, since Bundler would fold a long one into two commands.
def insist_on(packages)
  return if packages.empty?

  lines = packages.uniq.each_slice(3).map { _1.join(" ") }
  abort "mempin needs more to build. On Debian or Ubuntu:\n  apt-get install #{lines.join(" \\\n    ")}"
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
  $DLDFLAGS << " -Wl,--version-script=exports.map" unless RUBY_PLATFORM.include?("darwin")
  library_paths.each { $DLDFLAGS << " -Xlinker -rpath -Xlinker #{_1.shellescape.gsub("\\$\\$", "\\$$")}" }
  # rubocop:enable Style/GlobalVars
  create_makefile("mempin/native")
end

# Gives what CMake printed, if it failed.
def configure
  settings = ["-DMEMPIN_RUBY=ON", "-DMEMPIN_PROGRAM=OFF", "-DMEMPIN_RUBY_PROGRAM=#{RbConfig.ruby}", *ARGV.grep(/\A-D/)]
  settings << "-DMEMPIN_RUBY_GENERATED=#{GENERATED}" if File.exist?(GENERATED)
  output, status = Open3.capture2e("cmake", "-S", ROOT, "-B", "cmake-build", "-G", "Unix Makefiles", *settings)
  output.scrub unless status.success?
end

def build_from_source
  missing = missing_tools(ENV.fetch("CC", "cc"))
  missing << "swig" unless File.exist?(GENERATED) || runs?("swig", "-version")
  insist_on [*missing, "cmake"] unless runs?("cmake")

  failure = configure
  insist_on missing + failure.to_s[/apt-get install (.*)/, 1].to_s.split
  failure ? abort(failure) : File.write("Makefile", CMAKE_MAKEFILE)
end

CMAKE_MAKEFILE = <<~MAKE.freeze
  sitearchdir = #{RbConfig::CONFIG["sitearchdir"].shellescape}

  all:
  \tcmake --build cmake-build --target mempin_ruby --parallel #{Etc.nprocessors}

  install:
  \tmkdir -p $(DESTDIR)$(sitearchdir)/mempin
  \tcp cmake-build/ruby/mempin/native.#{RbConfig::CONFIG["DLEXT"]} $(DESTDIR)$(sitearchdir)/mempin/
  \trm -rf cmake-build

  clean:
MAKE

runs?(File.join(PREBUILT, "mempin")) ? use_prebuilt : build_from_source
