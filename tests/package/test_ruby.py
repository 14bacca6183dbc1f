import os
import shutil

import pytest
from user_folder import (
    LIBRARIES,
    MOST_BYTES,
    NO_HEADERS,
    NO_MICROHTTPD,
    ROOT,
    UserFolder,
    apt_packages,
    check_quick_start,
    packaged,
    quick_start,
)

PLATFORM_GEM, SOURCE_GEM = "mempin-*-linux.gem", "mempin-*[0-9].gem"
INSTALL = ("gem", "install", "--local", "--no-document")
# Debian names the command after Ruby's version.
BUNDLE = ("ruby", "-e", 'load Gem.bin_path("bundler", "bundle")', "--")
REPORT = """
memory = Mempin::Memory.new(domain: 7)
memory.write("Uses Neovim.")
require "ruby_llm"
RubyLLM.chat.with_tools(*Mempin::RubyLLM.tools(memory))
puts memory.search("neovim").first.content
puts Gem.loaded_specs["mempin"].version == Gem::Version.new(Mempin::VERSION)
puts File.read("/proc/self/maps")
"""
BY_MEANING = """
memory = Mempin::Memory.new(path: ":memory:", embedder: "local")
memory.write("I switched to Neovim")
puts memory.search("Which editor do I use?").first.content
"""


@pytest.fixture
def user(tmp_path):
    """Whose only SWIG fails."""
    user = UserFolder(tmp_path, dict(os.environ))
    user.env["GEM_HOME"] = str(tmp_path / "gems")
    (tmp_path / "bin/swig").symlink_to("/bin/false")
    shutil.copy(ROOT / "bindings/ruby/test/stand_ins/ruby_llm.rb", tmp_path)
    return user


def check_installed(user, *options, is_prebuilt):
    shown = user.run("ruby", "-I.", *options, "-e", quick_start("ruby") + REPORT)
    check_quick_start(shown)
    assert "</memories>\nUses Neovim.\ntrue\n" in shown
    user.check_maps(shown, is_prebuilt=is_prebuilt)
    extension = next(user.path.glob("*/**/extensions/**/mempin/native.so"))
    assert user.run("nm", "-Dj", "--defined-only", extension) == "Init_native"


def write_gemfile(user):
    (user.path / "Gemfile").write_text(f'gem "mempin", git: "file://{user.make_repository()}"\n')


def test_the_platform_gem_needs_no_cmake_and_can_be_moved(user):
    assert packaged(PLATFORM_GEM).stat().st_size <= MOST_BYTES
    (user.path / "bin/cmake").symlink_to("/bin/false")
    user.run(*INSTALL, packaged(PLATFORM_GEM))
    gems = (user.path / "gems").rename(user.path / "moved")
    user.env["GEM_HOME"] = str(gems)

    check_installed(user, is_prebuilt=True)
    (copy_in_lib,) = gems.glob("gems/*/bindings/ruby/lib/mempin/native.so")
    copy_in_lib.unlink()
    check_installed(user, is_prebuilt=True)
    assert list(gems.glob("gems/*/THIRD-PARTY-LICENSES"))
    assert user.run("ruby", "-rmempin", "-e", BY_MEANING) == "I switched to Neovim"
    user.check_mcp(gems / "bin/mempin")
    user.check_bundled_sqlite(gems / "bin/mempin")
    user.check_serve_names_its_library(gems / "bin/mempin")


def test_the_platform_gem_turns_to_its_sources_where_its_library_cannot_load(user):
    user.run("gem", "unpack", packaged(PLATFORM_GEM))
    (gem,) = user.path.glob("mempin-*")
    (gem / "prebuilt/libmempin.so.0").write_text("For another system.")
    output = user.fail("ruby", gem / "bindings/ruby/ext/extconf.rb", *NO_HEADERS)
    assert apt_packages(output) >= set(LIBRARIES)


def test_the_source_gem_builds_without_swig_or_libmicrohttpd(user):
    user.run(*INSTALL, packaged(SOURCE_GEM), "--", NO_MICROHTTPD)
    check_installed(user, is_prebuilt=False)


def test_bundler_builds_it_from_git(user):
    (user.path / "bin/swig").unlink()
    (user.path / "bin/swig").symlink_to(shutil.which("swig"))
    write_gemfile(user)
    user.run(*BUNDLE, "install")
    check_installed(user, "-rbundler/setup", is_prebuilt=False)


def test_bundler_names_swig_and_every_missing_library_at_once(user):
    write_gemfile(user)
    output = user.fail(*BUNDLE, "install", BUNDLE_BUILD__MEMPIN=" ".join(NO_HEADERS))
    assert apt_packages(output) >= {"swig", *LIBRARIES}
