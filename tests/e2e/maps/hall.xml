<?xml version="1.0" encoding="UTF-8"?>
<model version="7.0.0" name="hall">
  <point name="P 1" positionX="0" positionY="0" vehicleOrientationAngle="NaN"/>
  <point name="P 2" positionX="2500" positionY="-1000"/>
  <point name="P 3" positionX="5000" positionY="0">
    <maxVehicleBoundingBox length="1500" width="1000" height="1000"/>
  </point>
  <path name="both" sourcePoint="P 1" destinationPoint="P 2" length="3000" maxVelocity="1000" maxReverseVelocity="250" locked="false">
    <property name="tcs:routingCostReverseheavy" value="Infinity"/>
  </path>
  <path name="shut" sourcePoint="P 1" destinationPoint="P 3" length="5000" maxVelocity="1000" maxReverseVelocity="0" locked="true"/>
  <path name="back" sourcePoint="P 3" destinationPoint="P 2" length="2700" maxVelocity="0" maxReverseVelocity="500" locked="false"/>
  <vehicle name="small"><boundingBox length="800" width="600" height="900"/></vehicle>
  <vehicle name="big">
    <boundingBox length="2000" width="900" height="900"/>
    <property name="tcs:routingGroup" value="heavy"/>
  </vehicle>
  <location name="R&amp;D" locked="false"><link point="P 2"/><link point="P 3"/></location>
  <location name="old" locked="true"><link point="P 1"/></location>
</model>
