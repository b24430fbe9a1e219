"""The topics of the By hand view, in the order of its list. The topics of one group are adjacent."""

from assoclab.gui.associate.views.by_hand.accuracy_topic import AccuracyTopic
from assoclab.gui.associate.views.by_hand.calculator_topic import CalculatorTopic
from assoclab.gui.associate.views.by_hand.fp_tree_topic import FpTreeTopic
from assoclab.gui.associate.views.by_hand.itemset_topics import (
    ClosureTopic,
    GeneralizedItemsetTopic,
    ItemsetRulesTopic,
    ItemsetTopic,
)
from assoclab.gui.associate.views.by_hand.practice_topic import PracticeTopic
from assoclab.gui.associate.views.by_hand.rule_topics import (
    NearMissesTopic,
    RedundantRulesTopic,
    RuleTopic,
    WhyNotTopic,
)
from assoclab.gui.associate.views.by_hand.run_topics import CyclesTopic, LevelsTopic, OptionsTopic
from assoclab.gui.associate.views.by_hand.search_topics import CharmTopic, EclatTopic, MaximalTopic
from assoclab.gui.associate.views.by_hand.simpson_topic import SimpsonTopic
from assoclab.gui.associate.views.by_hand.topic import Topic

TOPICS: tuple[type[Topic], ...] = (
    OptionsTopic,
    CyclesTopic,
    LevelsTopic,
    FpTreeTopic,
    EclatTopic,
    RuleTopic,
    AccuracyTopic,
    ItemsetRulesTopic,
    WhyNotTopic,
    NearMissesTopic,
    RedundantRulesTopic,
    SimpsonTopic,
    CalculatorTopic,
    ItemsetTopic,
    ClosureTopic,
    CharmTopic,
    MaximalTopic,
    GeneralizedItemsetTopic,
    PracticeTopic,
)
