# two moves
@problemName Moves
@dimensions 2
@equalLength false
@classLabel true Up up unused
@data
1,2,3:4,?,6:Up
7,8:9,1e1:up
