<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="tower" tilewidth="16" tileheight="16" tilecount="35" columns="0">
 <grid orientation="orthogonal" width="1" height="1"/>
 <tile id="0">
  <properties>
   <property name="block" value="wall"/>
  </properties>
  <image source="../sprites/wall.png" width="16" height="16"/>
 </tile>
 <tile id="1">
  <properties>
   <property name="block" value="stairs_up"/>
  </properties>
  <image source="../sprites/stairs_up.png" width="16" height="16"/>
 </tile>
 <tile id="2">
  <properties>
   <property name="block" value="stairs_down"/>
  </properties>
  <image source="../sprites/stairs_down.png" width="16" height="16"/>
 </tile>
 <tile id="3">
  <properties>
   <property name="block" value="yellow_door"/>
  </properties>
  <image source="../sprites/yellow_door.png" width="16" height="16"/>
 </tile>
 <tile id="4">
  <properties>
   <property name="block" value="blue_door"/>
  </properties>
  <image source="../sprites/blue_door.png" width="16" height="16"/>
 </tile>
 <tile id="5">
  <properties>
   <property name="block" value="red_door"/>
  </properties>
  <image source="../sprites/red_door.png" width="16" height="16"/>
 </tile>
 <tile id="6">
  <properties>
   <property name="block" value="brazier"/>
  </properties>
  <image source="../sprites/brazier.png" width="16" height="16"/>
 </tile>
 <tile id="7">
  <properties>
   <property name="block" value="shopkeeper"/>
  </properties>
  <image source="../sprites/shopkeeper.png" width="16" height="16"/>
 </tile>
 <tile id="8">
  <properties>
   <property name="item" value="yellow_key"/>
  </properties>
  <image source="../sprites/yellow_key.png" width="16" height="16"/>
 </tile>
 <tile id="9">
  <properties>
   <property name="item" value="blue_key"/>
  </properties>
  <image source="../sprites/blue_key.png" width="16" height="16"/>
 </tile>
 <tile id="10">
  <properties>
   <property name="item" value="potion"/>
  </properties>
  <image source="../sprites/potion.png" width="16" height="16"/>
 </tile>
 <tile id="11">
  <properties>
   <property name="item" value="elixir"/>
  </properties>
  <image source="../sprites/elixir.png" width="16" height="16"/>
 </tile>
 <tile id="12">
  <properties>
   <property name="item" value="ruby"/>
  </properties>
  <image source="../sprites/ruby.png" width="16" height="16"/>
 </tile>
 <tile id="13">
  <properties>
   <property name="item" value="sapphire"/>
  </properties>
  <image source="../sprites/sapphire.png" width="16" height="16"/>
 </tile>
 <tile id="14">
  <properties>
   <property name="item" value="sword"/>
  </properties>
  <image source="../sprites/sword.png" width="16" height="16"/>
 </tile>
 <tile id="15">
  <properties>
   <property name="item" value="shield"/>
  </properties>
  <image source="../sprites/shield.png" width="16" height="16"/>
 </tile>
 <tile id="16">
  <properties>
   <property name="item" value="amulet"/>
  </properties>
  <image source="../sprites/amulet.png" width="16" height="16"/>
 </tile>
 <tile id="17">
  <properties>
   <property name="item" value="runeblade"/>
  </properties>
  <image source="../sprites/runeblade.png" width="16" height="16"/>
 </tile>
 <tile id="18">
  <properties>
   <property name="item" value="ring"/>
  </properties>
  <image source="../sprites/ring.png" width="16" height="16"/>
 </tile>
 <tile id="19">
  <properties>
   <property name="item" value="crown"/>
  </properties>
  <image source="../sprites/crown.png" width="16" height="16"/>
 </tile>
 <tile id="20">
  <properties>
   <property name="enemy" value="slime"/>
  </properties>
  <image source="../sprites/slime.png" width="16" height="16"/>
 </tile>
 <tile id="21">
  <properties>
   <property name="enemy" value="bat"/>
  </properties>
  <image source="../sprites/bat.png" width="16" height="16"/>
 </tile>
 <tile id="22">
  <properties>
   <property name="enemy" value="skeleton"/>
  </properties>
  <image source="../sprites/skeleton.png" width="16" height="16"/>
 </tile>
 <tile id="23">
  <properties>
   <property name="enemy" value="knight"/>
  </properties>
  <image source="../sprites/knight.png" width="16" height="16"/>
 </tile>
 <tile id="24">
  <properties>
   <property name="enemy" value="thief"/>
  </properties>
  <image source="../sprites/thief.png" width="16" height="16"/>
 </tile>
 <tile id="25">
  <properties>
   <property name="enemy" value="duelist"/>
  </properties>
  <image source="../sprites/duelist.png" width="16" height="16"/>
 </tile>
 <tile id="26">
  <properties>
   <property name="enemy" value="vampire"/>
  </properties>
  <image source="../sprites/vampire.png" width="16" height="16"/>
 </tile>
 <tile id="27">
  <properties>
   <property name="enemy" value="golem"/>
  </properties>
  <image source="../sprites/golem.png" width="16" height="16"/>
 </tile>
 <tile id="28">
  <properties>
   <property name="enemy" value="turnkey"/>
  </properties>
  <image source="../sprites/turnkey.png" width="16" height="16"/>
 </tile>
 <tile id="29">
  <properties>
   <property name="enemy" value="wizard"/>
  </properties>
  <image source="../sprites/wizard.png" width="16" height="16"/>
 </tile>
 <tile id="30">
  <properties>
   <property name="enemy" value="mimic"/>
  </properties>
  <image source="../sprites/mimic.png" width="16" height="16"/>
 </tile>
 <tile id="31">
  <properties>
   <property name="enemy" value="priest"/>
  </properties>
  <image source="../sprites/priest.png" width="16" height="16"/>
 </tile>
 <tile id="32">
  <properties>
   <property name="enemy" value="thorn_knight"/>
  </properties>
  <image source="../sprites/thorn_knight.png" width="16" height="16"/>
 </tile>
 <tile id="33">
  <properties>
   <property name="enemy" value="guard"/>
  </properties>
  <image source="../sprites/guard.png" width="16" height="16"/>
 </tile>
 <tile id="34">
  <properties>
   <property name="enemy" value="lich"/>
  </properties>
  <image source="../sprites/lich.png" width="16" height="16"/>
 </tile>
</tileset>
