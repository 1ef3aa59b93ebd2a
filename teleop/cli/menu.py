"""Every command, by group. Each is a function, or a set of sub-commands, in the module of its name."""

ABOUT = "A small robot copies a person's whole body, without falling."

GROUPS = {
    "Copy a person": {
        "demo": "Watch the simulated robot at work. Needs no hardware.",
        "live": "Follow whoever stands before a Kinect or a webcam.",
        "replay": "Copy a recording, or run a session again.",
        "stream": "Send a sensor's skeletons to another machine.",
    },
    "Work with recordings": {
        "check": "Would the robot fall? Try recordings or motions in simulation.",
        "inspect": "Say what a recording holds, and what is wrong with it.",
        "retarget": "Write the robot's joint angles for a recording, as CSV.",
        "convert": "Write a recording's skeletons as MCAP or CSV.",
        "plot": "Draw a session's joints, balance and timing.",
        "export": "Write sessions as a data set for robot learning.",
    },
    "Move a robot yourself": {
        "panel": "Sliders, a gamepad, and a timeline to edit a motion on.",
        "walk": "Walk a distance, and turn.",
        "gesture": "Make a gesture, such as wave, handshake or shrug.",
        "teach": "Teach a motion, by hand or by showing it.",
        "play": "Play saved motions, .rbm files or the controller's own.",
        "motion": "Save a dance with its music; list, trim and chain motions.",
        "companion": "Wait for people, and react to them.",
        "move": "Move a tool in straight lines through waypoints.",
    },
    "Set up hardware": {
        "doctor": "Check the installation, sensors and ports.",
        "scan": "Find ports, baud rates and servo ids. Moves nothing.",
        "calibrate": "Find a real robot's zeros, and free its legs.",
        "servo": "Read, move and configure one servo.",
        "emulate": "Rehearse on a simulated robot behind a serial port.",
        "dock": "Read the Hecatonquiros docking tool.",
    },
    "Study a robot, or add your own": {
        "fk": "Say where an arm's tool is at these joint angles.",
        "ik": "Find the joint angles that put a tool at a point.",
        "workspace": "Draw where an arm can reach.",
        "load": "Work out each servo's torque in a pose.",
        "fit": "Fit an arm's geometry to measured positions.",
        "robot": "Add your own robot, check it, or export one.",
    },
}
SUMMARIES = {name: summary for commands in GROUPS.values() for name, summary in commands.items()}
TOP_OPTIONS = {
    "--version": "Show the version.",
    "--install-completion": "Make Tab complete commands in this shell.",
    "--show-completion": "Print the script that does so.",
}
