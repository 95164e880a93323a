(Tournament round-robin
  (Round 1
    (Group A (NTeams 2) (Game 1 (Teams 1 2) (Result 1 0)) (TeamName 1 swarm) (TeamName 2 tree)))
  (Classification (Place 1 (Team swarm)) (Place 2 (Team tree)))
  (PlayedWith (Seed 0) (MaxTicks 300) (World calm-hd3517aa3))
  (Programs (Program swarm he9a752a1) (Program tree hb73e5edc)))
