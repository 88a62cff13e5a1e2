<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="forge" tilewidth="16" tileheight="16" tilecount="5" columns="0">
 <grid orientation="orthogonal" width="1" height="1"/>
 <tile id="0">
  <properties>
   <property name="block" value="wall"/>
  </properties>
  <image source="wall.png" width="16" height="16"/>
 </tile>
 <tile id="1">
  <properties>
   <property name="block" value="stairs_up"/>
  </properties>
  <image source="stairs_up.png" width="16" height="16"/>
 </tile>
 <tile id="2">
  <properties>
   <property name="item" value="hammer"/>
  </properties>
  <image source="hammer.png" width="16" height="16"/>
 </tile>
 <tile id="3">
  <properties>
   <property name="item" value="elixir"/>
  </properties>
  <image source="elixir.png" width="16" height="16"/>
 </tile>
 <tile id="4">
  <properties>
   <property name="enemy" value="salamander"/>
  </properties>
  <image source="salamander.png" width="16" height="16"/>
 </tile>
</tileset>
