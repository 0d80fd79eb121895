"""Kills, power cuts and failing disks, and a model of what must survive them."""
