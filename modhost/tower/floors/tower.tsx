<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="tower" tilewidth="16" tileheight="16" tilecount="18" columns="6">
 <image source="tower.png" width="96" height="48"/>
 <tile id="0">
  <properties>
   <property name="block" value="wall"/>
  </properties>
 </tile>
 <tile id="1">
  <properties>
   <property name="block" value="stairs_up"/>
  </properties>
 </tile>
 <tile id="2">
  <properties>
   <property name="block" value="stairs_down"/>
  </properties>
 </tile>
 <tile id="3">
  <properties>
   <property name="block" value="yellow_door"/>
  </properties>
 </tile>
 <tile id="4">
  <properties>
   <property name="block" value="blue_door"/>
  </properties>
 </tile>
 <tile id="5">
  <properties>
   <property name="item" value="yellow_key"/>
  </properties>
 </tile>
 <tile id="6">
  <properties>
   <property name="item" value="blue_key"/>
  </properties>
 </tile>
 <tile id="7">
  <properties>
   <property name="item" value="potion"/>
  </properties>
 </tile>
 <tile id="8">
  <properties>
   <property name="item" value="ruby"/>
  </properties>
 </tile>
 <tile id="9">
  <properties>
   <property name="item" value="sapphire"/>
  </properties>
 </tile>
 <tile id="10">
  <properties>
   <property name="item" value="sword"/>
  </properties>
 </tile>
 <tile id="11">
  <properties>
   <property name="item" value="shield"/>
  </properties>
 </tile>
 <tile id="12">
  <properties>
   <property name="item" value="crown"/>
  </properties>
 </tile>
 <tile id="13">
  <properties>
   <property name="enemy" value="slime"/>
  </properties>
 </tile>
 <tile id="14">
  <properties>
   <property name="enemy" value="bat"/>
  </properties>
 </tile>
 <tile id="15">
  <properties>
   <property name="enemy" value="skeleton"/>
  </properties>
 </tile>
 <tile id="16">
  <properties>
   <property name="enemy" value="knight"/>
  </properties>
 </tile>
 <tile id="17">
  <properties>
   <property name="block" value="shopkeeper"/>
  </properties>
 </tile>
</tileset>
