<?xml version="1.0" encoding="UTF-8"?>
<!-- Model-written levels for the rectangle track, in the format of Geometry Friends. -->
<Levels>
  <Level1>
    <Description>First steps</Description>
    <SquareStartingPosition X="200" Y="710" />
    <Collectibles>
      <Collectible X="520" Y="700" />
      <Collectible X="800" Y="570" />
      <Collectible X="1120" Y="720" />
    </Collectibles>
    <TimeLimit value="20" />
  </Level1>
  <Level2>
    <Description>Crawl space</Description>
    <SquareStartingPosition X="140" Y="710" />
    <Collectibles>
      <Collectible X="640" Y="720" />
      <Collectible X="1130" Y="580" />
      <Collectible X="330" Y="600" />
    </Collectibles>
    <BlackObstacles>
      <Obstacle X="440" Y="440" width="400" height="250" centered="false" />
    </BlackObstacles>
    <TimeLimit value="25" />
  </Level2>
  <Level3>
    <Description>Staircase</Description>
    <SquareStartingPosition X="130" Y="710" />
    <Collectibles>
      <Collectible X="560" Y="560" />
      <Collectible X="900" Y="610" />
      <Collectible X="1170" Y="450" />
    </Collectibles>
    <BlackObstacles>
      <Obstacle X="420" Y="720" width="820" height="40" centered="false" />
      <Obstacle X="760" Y="672" width="480" height="48" centered="false" />
      <Obstacle X="1040" Y="640" width="200" height="32" centered="false" />
    </BlackObstacles>
    <TimeLimit value="30" />
  </Level3>
  <Level4>
    <Description>Letter box</Description>
    <SquareStartingPosition X="160" Y="250" />
    <Collectibles>
      <Collectible X="1120" Y="250" />
      <Collectible X="640" Y="470" />
      <Collectible X="170" Y="710" />
    </Collectibles>
    <BlackObstacles>
      <Obstacle X="40" Y="300" width="560" height="36" centered="false" />
      <Obstacle X="680" Y="300" width="560" height="36" centered="false" />
    </BlackObstacles>
    <TimeLimit value="35" />
  </Level4>
  <Level5>
    <Description>The leap</Description>
    <SquareStartingPosition X="130" Y="210" />
    <Collectibles>
      <Collectible X="640" Y="230" />
      <Collectible X="1140" Y="380" />
      <Collectible X="200" Y="710" />
    </Collectibles>
    <BlackObstacles>
      <Obstacle X="40" Y="260" width="460" height="36" centered="false" />
      <Obstacle X="780" Y="440" width="340" height="36" centered="false" />
    </BlackObstacles>
    <TimeLimit value="35" />
  </Level5>
  <Level6>
    <Description>Switchback</Description>
    <SquareStartingPosition X="130" Y="150" />
    <Collectibles>
      <Collectible X="900" Y="130" />
      <Collectible X="420" Y="330" />
      <Collectible X="700" Y="540" />
      <Collectible X="130" Y="710" />
    </Collectibles>
    <BlackObstacles>
      <Obstacle X="40" Y="200" width="960" height="32" centered="false" />
      <Obstacle X="260" Y="400" width="980" height="32" centered="false" />
      <Obstacle X="40" Y="600" width="940" height="32" centered="false" />
      <Obstacle X="560" Y="368" width="160" height="32" centered="false" />
    </BlackObstacles>
    <TimeLimit value="60" />
  </Level6>
  <Level7>
    <Description>Two towers</Description>
    <SquareStartingPosition X="640" Y="330" />
    <Collectibles>
      <Collectible X="130" Y="220" />
      <Collectible X="1150" Y="220" />
      <Collectible X="640" Y="700" />
    </Collectibles>
    <BlackObstacles>
      <Obstacle X="40" Y="340" width="300" height="100" centered="false" />
      <Obstacle X="340" Y="380" width="420" height="60" centered="false" />
      <Obstacle X="860" Y="380" width="80" height="60" centered="false" />
      <Obstacle X="940" Y="340" width="300" height="100" centered="false" />
    </BlackObstacles>
    <TimeLimit value="50" />
  </Level7>
  <Level8>
    <Description>Cellar</Description>
    <SquareStartingPosition X="1120" Y="170" />
    <Collectibles>
      <Collectible X="620" Y="80" />
      <Collectible X="150" Y="400" />
      <Collectible X="820" Y="430" />
      <Collectible X="560" Y="610" />
      <Collectible X="1160" Y="710" />
    </Collectibles>
    <BlackObstacles>
      <Obstacle X="240" Y="220" width="1000" height="32" centered="false" />
      <Obstacle X="40" Y="480" width="900" height="32" centered="false" />
      <Obstacle X="1030" Y="480" width="210" height="32" centered="false" />
      <Obstacle X="400" Y="252" width="120" height="160" centered="false" />
      <Obstacle X="400" Y="512" width="40" height="180" centered="false" />
      <Obstacle X="680" Y="512" width="40" height="180" centered="false" />
    </BlackObstacles>
    <TimeLimit value="70" />
  </Level8>
</Levels>
