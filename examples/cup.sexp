; Two groups and finals for eight dogs. The first four dogs named make group A.
;   sheepdog tournament examples/cup.sexp champion sweep swarm fetch tree snowball planner strombom
(Tournament Cup
  (Layouts 2 basic-d1-s10 basic-d3-s50 basic-d10-s200 advanced-d1-s20-b5 advanced-d3-s50-b10)
  (Round 1
    (NTeams 8)
    (EveryGroup
      (Teams 1 2 3 4)
      (EveryGame (Consequence (Win Points 3) (Lose Points 0) (Tie Points 1)))
      (Game 1 (Teams 1 2))
      (Game 2 (Teams 3 4))
      (Game 3 (Teams 1 3))
      (Game 4 (Teams 2 4))
      (Game 5 (Teams 1 4))
      (Game 6 (Teams 2 3))
      (ClassificationRules (Factor 1 (SumOfPoints)) (Factor 2 (GoalDiff)) (Factor 3 (GoalsScored))))
    (Group A
      (Consequence
        (Place 1 (Round 2 (Game SemiFinalA)))
        (Place 2 (Round 2 (Game SemiFinalB)))))
    (Group B
      (Consequence
        (Place 1 (Round 2 (Game SemiFinalB)))
        (Place 2 (Round 2 (Game SemiFinalA))))))
  (Round 2
    (NTeams 4)
    (EveryGame
      (Tiebrakers (TB 1 (Extension 3000)) (TB 2 (GoldenGoal 3000)) (TB 3 (ThirdTB CoinToss))))
    (Game SemiFinalA (Consequence (Win Game Final) (Lose Game ThirdFourth)))
    (Game SemiFinalB (Consequence (Win Game Final) (Lose Game ThirdFourth)))
    (Game ThirdFourth (Consequence (Win Place 3) (Lose Place 4)))
    (Game Final (field 1) (schedule 25/08 13:15) (Consequence (Win Place 1) (Lose Place 2))))
  (ClassificationRules
    (Place 1 (Round 2 (Place 1)))
    (Place 2 (Round 2 (Place 2)))
    (Place 3 (Round 2 (Place 3)))
    (Place 4 (Round 2 (Place 4)))
    (Place 5 (Round 1 (Place 5)))
    (Place 6 (Round 1 (Place 6)))
    (Place 7 (Round 1 (Place 7)))
    (Place 8 (Round 1 (Place 8)))))
