<!-- ros2 launch @NAME@ herd.launch.xml robots:="[tb1, tb2, tb3]" sheep:=5 -->
<launch>
  <arg name="robots" default="[robot1, robot2, robot3]" description="Every robot of the team, in the same order on all"/>
  <arg name="only" default="''" description="The one robot that this node drives, if not all"/>
  <arg name="sheep" default="0" description="How many to look for, or 0 for as many as are seen"/>
  <arg name="frame" default="map" description="The frame whose axes are those of the world file"/>
  <arg name="stamped" default="true" description="Whether cmd_vel takes TwistStamped, and not Twist"/>
  <arg name="namespace" default=""/>
  <node pkg="@NAME@" exec="herd" name="herd" namespace="$(var namespace)" output="screen">
    <param name="robots" value="$(var robots)"/>
    <param name="only" value="$(var only)"/>
    <param name="sheep" value="$(var sheep)"/>
    <param name="frame" value="$(var frame)"/>
    <param name="stamped" value="$(var stamped)"/>
  </node>
</launch>
