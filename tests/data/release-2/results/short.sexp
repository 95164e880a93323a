(Tournament round-robin
  (Round 1
    (Group A (NTeams 2) (Game 1 (Teams 1 2) (Result 1 2)) (TeamName 1 swarm) (TeamName 2 tree)))
  (Classification (Place 1 (Team tree)) (Place 2 (Team swarm)))
  (PlayedWith (Seed 0) (MaxTicks 300))
  (Programs (Program swarm he9a752a1) (Program tree hb73e5edc)))
