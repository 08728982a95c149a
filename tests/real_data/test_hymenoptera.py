from torch.utils.data import DataLoader
from torchvision import transforms
from torchvision.datasets import ImageFolder

import inspector
from inspector.batches.fixes import keywords_of
from inspector.batches.protocol import RunRequest
from inspector.batches.run.epoch import run_epoch


def test_resize_fails_as_imagefolder_does_and_each_fix_passes_a_real_run(real_data):
    options = {"transforms": "Resize(224), ToTensor()", "batch_size": 4, "split": "train"}
    simulation = inspector.simulate(real_data / "hymenoptera", **options)
    truth = ImageFolder(
        real_data / "hymenoptera/train", transforms.Compose([transforms.Resize(224), transforms.ToTensor()])
    )
    loader = DataLoader(truth, 4)
    batches, errors = iter(loader), {}
    for number in range(len(loader)):
        try:
            next(batches)
        except RuntimeError as error:
            errors[number] = str(error)
    assert (simulation.batches, {failure.batch: failure.error for failure in simulation.failures}) == (
        len(loader),
        errors,
    )
    assert "imageNotFound.gif" in simulation.assumptions
    assert len(simulation.fixes) == 3
    for _, fix in simulation.fixes:
        fixed = inspector.simulate(real_data / "hymenoptera", **options | keywords_of(fix))
        assert run_epoch(RunRequest.of(fixed.setup, fixed.setup.epoch, "cpu"), lambda *_: None).stops == {}
        exec(fixed.code(), script := {})
        assert sum(len(batch[1]) for batch in script["loader"]) == len(truth)
