package trace

var olderRules map[uint32]rule
