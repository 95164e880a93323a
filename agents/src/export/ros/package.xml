<?xml version="1.0"?>
<package format="3">
  <name>@NAME@</name>
  <version>0.1.0</version>
  <description>A herding dog, written by `sheepdog export`</description>
  <maintainer email="unset@example.org">unset</maintainer>
  <license>MIT</license>
  <license>Apache-2.0</license>

  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch_xml</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>std_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
