import pytest

MAIN = '#include "shapes.h"\nint main(void) {\n    return SIDES;\n}\n'


@pytest.mark.parametrize(("name", "language"), [("main.c", "c"), ("main.cpp", "cpp")])
def test_unsaved_header_buffer_is_used_for_its_includers(editor, tmp_path, name, language):
    (tmp_path / "shapes.h").write_text('#include "sizes.h"\n')
    (tmp_path / "sizes.h").write_text("\n")
    header = editor.open_file(tmp_path / "sizes.h", "#define SIDES 4\n", "cpp")
    main = editor.open_file(tmp_path / name, MAIN, language)
    assert main.wait_for_diagnostics() == []
    header.replace("SIDES", "CORNERS")
    assert "SIDES" in main.wait_for_diagnostics()[0]["message"]
    header.replace("CORNERS", "SIDES")
    assert main.wait_for_diagnostics() == []
    header.close()
    assert len(main.wait_for_diagnostics()) == 1
    main.close()


@pytest.mark.parametrize("name", ["shapes.h", "shapes.HPP", "include/vector"])
def test_header_that_depends_on_its_includer_gets_no_error(editor, tmp_path, name):
    header = editor.open_file(tmp_path / name, "#pragma once\nsize_t area(Shape shape);\n", "cpp")
    assert (header.wait_for_diagnostics(), header.request_help("area")) == ([], None)
    header.close()


def test_a_header_that_cannot_be_checked_is_read_from_disk(editor, tmp_path):
    (tmp_path / "shapes.h").write_text("#define SIDES 4\n")
    header = editor.open_file(tmp_path / "shapes.h", "\ud83d")
    main = editor.open_file(tmp_path / "main.c", MAIN)
    assert main.wait_for_diagnostics() == []
    main.close()
    header.close()


def test_saving_a_definition_rechecks_its_caller_in_another_file(editor, tmp_path):
    main = editor.open_file(tmp_path / "main.c", "int main(void) {\n    return sides();\n}\n")
    assert [diagnostic["severity"] for diagnostic in main.wait_for_diagnostics()] == [1]
    other = editor.open_file(tmp_path / "shapes.c", "int sides(void) { return 4; }\n")
    (tmp_path / "shapes.c").write_text(other.text)
    other.save()
    assert [diagnostic["severity"] for diagnostic in main.wait_for_diagnostics()] == [2]
    main.close()


def test_include_error_links_to_the_line_in_the_header(editor, tmp_path):
    header_path = tmp_path / "shapes.h"
    header_path.write_text("#define SIDES 4\n\nint corners = SIDES\nint edges;\n")
    main = editor.open_file(tmp_path / "main.c", MAIN)
    (error,) = main.wait_for_diagnostics()
    (link,) = error["relatedInformation"]
    position = {"line": 2, "character": 0}
    assert link["location"] == {
        "uri": header_path.as_uri(),
        "range": {"start": position, "end": position},
    }
    assert link["message"]
    main.close()


def test_an_error_is_reported_and_fixed_in_the_open_header(editor, tmp_path):
    (tmp_path / "main.c").write_text(MAIN)
    (tmp_path / "shapes.h").write_text("#define SIDES 4\n")
    text = "#define SIDES 4\nstruct Shape {\n    int class;\n}\n"
    header = editor.open_file(tmp_path / "shapes.h", text, "cpp")
    main = editor.open_file(tmp_path / "main.c", MAIN)
    assert [
        diagnostic["range"]["start"]["line"] for diagnostic in header.wait_for_diagnostics()
    ] == [3]
    (error,) = main.wait_for_diagnostics()
    assert error["message"].startswith("Error in ‘shapes.h’, line 4: ")
    assert error["range"]["start"]["line"] == 0
    header.replace("}", "};")
    assert header.wait_for_diagnostics() == main.wait_for_diagnostics() == []
    main.close()
    header.close()
