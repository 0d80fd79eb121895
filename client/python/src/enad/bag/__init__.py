"""enad-bag, which writes the poses in a ROS bag as CSV for `enactl import`."""
