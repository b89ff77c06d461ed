"""The links between the README, the pages under docs/ and the sources."""

import re
import unittest

from harness import SOURCE

README = SOURCE / "README.md"
PAGES = [README, *sorted((SOURCE / "docs").rglob("*.md"))]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub and GitLab make them from the headings."""
    found = set()
    for heading in re.findall(r"(?m)^#+ (.*)", prose(page)):
        anchor = name = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        repeats = 0
        while anchor in found:
            repeats += 1
            anchor = f"{name}-{repeats}"
        found.add(anchor)
    return found


def links(page):
    """Each relative link or image, as (file, anchor)."""
    for target in re.findall(r'(?:\]\(|<img src=")([^)"]*)', re.sub("`[^`]*`", "", prose(page))):
        if not re.match("[a-z]+:", target):
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


class Links(unittest.TestCase):
    def test_each_leads_to_a_file_and_its_heading(self):
        for page in PAGES:
            for file, anchor in links(page):
                with self.subTest(page=page.name, file=file.name, anchor=anchor):
                    self.assertTrue(file.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(file))

    def test_every_page_is_within_two_links_of_the_readme(self):
        near = {README} | {file for file, _ in links(README) if file in PAGES}
        reached = near | {file for page in near for file, _ in links(page)}
        self.assertEqual([page.name for page in PAGES if page not in reached], [])


if __name__ == "__main__":
    unittest.main()
