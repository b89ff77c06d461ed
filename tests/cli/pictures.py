"""Reads what a plot says. SVG pictures are text, so they can be checked."""

from xml.etree import ElementTree


def svg_texts(path):
    nodes = ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")
    return ["".join(node.itertext()).strip() for node in nodes]
